from django.urls import include, path

from shiftswap.web.manage import (
    invitations,
    member_actions,
    members,
    merging,
    rosters,
    setup,
    time_off,
)
from shiftswap.web.manage.settings import page as settings
from shiftswap.web.manage.uploads import roster as roster_uploads
from shiftswap.web.manage.uploads import staff as staff_uploads

_unit_patterns = [
    path("settings/", settings.unit_settings, name="unit-settings"),
    path("another/", setup.new_unit, name="new-unit"),
    path("staff/", members.staff_list, name="staff"),
    path("staff/new/", members.new_member, name="new-member"),
    path("staff/invitations/", invitations.invitations, name="invitations"),
    path("staff/qr/", invitations.qr_sheet, name="qr-sheet"),
    path("staff/<int:member_id>/", members.member, name="member"),
    path("staff/<int:member_id>/invite/", invitations.invite_member, name="invite-member"),
    path("staff/<int:member_id>/merge/", merging.merge, name="merge"),
    path("staff/<int:member_id>/phone/", members.new_phone, name="new-phone"),
    path("staff/<int:member_id>/qr/", invitations.member_qr, name="member-qr"),
    path("days-off/", time_off.queue, name="days-off-queue"),
    path("days-off/settings/", settings.time_off, name="days-off-settings"),
    path("days-off/<int:days_off_id>/approve/", time_off.approve, name="approve-days-off"),
    path("days-off/<int:days_off_id>/decline/", time_off.decline, name="decline-days-off"),
    path("holidays/", settings.holidays, name="holidays"),
    path("filling/", settings.filling, name="filling"),
    path("copy/", setup.copy_from_unit, name="copy-unit"),
    path("rules/", settings.rules, name="rules"),
    path("roles/<int:role_id>/", settings.role_rules, name="role-rules"),
    path("needs/", settings.needs, name="needs"),
    path("staff/<int:member_id>/qualify/", member_actions.qualify, name="qualify"),
    path("staff/<int:member_id>/unqualify/", member_actions.unqualify, name="unqualify"),
    path("staff/<int:member_id>/orientation/", member_actions.orientation, name="orientation"),
    path("staff/<int:member_id>/overtime/", member_actions.overtime_plan, name="overtime-plan"),
    path("staff/<int:member_id>/leave/", member_actions.leave, name="leave"),
    path("staff/<int:member_id>/deactivate/", member_actions.deactivate, name="deactivate"),
    path("staff/<int:member_id>/reinstate/", member_actions.reinstate, name="reinstate"),
    path(
        "staff/<int:member_id>/shift-roles/", member_actions.shift_roles, name="correct-shift-roles"
    ),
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
    path("units/<int:unit_id>/", include(_unit_patterns)),
]
