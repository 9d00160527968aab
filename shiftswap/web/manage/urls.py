from django.urls import include, path

from shiftswap.web.manage import (
    member_actions,
    members,
    roster_uploads,
    rosters,
    rules,
    second_records,
    settings,
    setup,
    staff_uploads,
)

_of_a_unit = [
    path("settings/", settings.unit_settings, name="unit-settings"),
    path("another/", setup.new_unit, name="new-unit"),
    path("staff/", members.staff_list, name="staff"),
    path("staff/new/", members.new_member, name="new-member"),
    path("staff/invitations/", members.invitations, name="invitations"),
    path("staff/qr/", members.qr_sheet, name="qr-sheet"),
    path("staff/<int:member_id>/", members.member, name="member"),
    path("staff/<int:member_id>/invite/", members.invite_member, name="invite-member"),
    path("staff/<int:member_id>/merge/", second_records.merge, name="merge"),
    path("staff/<int:member_id>/phone/", members.new_phone, name="new-phone"),
    path("staff/<int:member_id>/qr/", members.member_qr, name="member-qr"),
    path("rules/", rules.rules, name="rules"),
    path("roles/<int:role_id>/", rules.role_rules, name="role-rules"),
    path("needs/", rules.needs, name="needs"),
    path("staff/<int:member_id>/qualify/", member_actions.qualify, name="qualify"),
    path("staff/<int:member_id>/unqualify/", member_actions.unqualify, name="unqualify"),
    path("staff/<int:member_id>/overtime/", member_actions.overtime_plan, name="overtime-plan"),
    path("staff/<int:member_id>/leave/", member_actions.leave, name="leave"),
    path("staff/<int:member_id>/deactivate/", member_actions.deactivate, name="deactivate"),
    path("staff/<int:member_id>/reinstate/", member_actions.reinstate, name="reinstate"),
    path("staff/<int:member_id>/give-back/", member_actions.give_back, name="give-back"),
    path("staff/<int:member_id>/vacate/", member_actions.vacate_leave, name="vacate-leave"),
    path("manage/", rosters.manage, name="manage"),
    path("staff/upload/", staff_uploads.upload_staff, name="upload-staff"),
    path("staff/upload/<int:upload_id>/", staff_uploads.preview, name="preview-staff"),
    path("roster/upload/", roster_uploads.upload_roster, name="upload-roster"),
    path("roster/<int:upload_id>/", roster_uploads.preview_roster, name="preview"),
    path("roster/<int:upload_id>/answer/", roster_uploads.answer, name="answer"),
    path("roster/<int:upload_id>/publish/", roster_uploads.publish, name="publish"),
    path("roster/<int:upload_id>/layout.json", roster_uploads.layout, name="layout"),
    path("roster.xlsx", rosters.download_grid, name="download-grid"),
    path("roster.csv", rosters.download_roster, name="download-roster"),
]

urlpatterns = [
    path("manage/", rosters.manage, name="manage"),
    path("setup/<str:token>/", setup.setup, name="setup"),
    path("units/<int:unit_id>/", include(_of_a_unit)),
]
