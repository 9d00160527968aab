from django.urls import include, path

from shiftswap.api.feed import feed
from shiftswap.web.board import board
from shiftswap.web.board import new_shifts as new_shift_views
from shiftswap.web.board import records as record_views
from shiftswap.web.board import shift_changes as shift_views
from shiftswap.web.manage import rosters as publishing
from shiftswap.web.manage import rules as rule_views
from shiftswap.web.nurse import installing, my_shifts, open_shifts, shift, trades

_of_a_unit = [
    path("board/", board.board, name="board"),
    path("days/<str:iso_date>/", board.day, name="day"),
    path("vacancies/new/", new_shift_views.new_vacancy, name="new-vacancy"),
    path("postings/new/", new_shift_views.post_for_someone, name="post-for-someone"),
    path("shifts/new/", new_shift_views.new_shift, name="new-shift"),
    path("texts/<int:message_id>/resend/", board.resend, name="resend"),
    path("texts/<int:message_id>/followed-up/", board.followed_up, name="followed-up"),
    path("requests/<int:number>/approve/", shift_views.approve, name="approve"),
    path("requests/<int:number>/deny/", shift_views.deny, name="deny"),
    path("history/", record_views.history, name="history"),
    path("to-enter/", record_views.to_enter, name="to-enter"),
    path("to-enter.csv", record_views.to_enter_csv, name="to-enter-csv"),
    path("to-enter/<int:shift_id>/", record_views.entered, name="entered"),
    path("report/", record_views.report, name="report"),
    path("wall/", record_views.wall, name="wall"),
    path("rules/", rule_views.rules, name="rules"),
    path("roles/<int:role_id>/", rule_views.role_rules, name="role-rules"),
    path("needs/", rule_views.needs, name="needs"),
    path("staff/<int:member_id>/qualify/", rule_views.qualify, name="qualify"),
    path("staff/<int:member_id>/unqualify/", rule_views.unqualify, name="unqualify"),
    path("staff/<int:member_id>/overtime/", rule_views.overtime_plan, name="overtime-plan"),
    path("staff/<int:member_id>/leave/", rule_views.leave, name="leave"),
    path("staff/<int:member_id>/deactivate/", rule_views.deactivate, name="deactivate"),
    path("staff/<int:member_id>/reinstate/", rule_views.reinstate, name="reinstate"),
    path("manage/", publishing.manage, name="manage"),
    path("staff/upload/", publishing.upload_staff, name="upload-staff"),
    path("roster/upload/", publishing.upload_roster, name="upload-roster"),
    path("roster/<int:upload_id>/", publishing.preview_roster, name="preview"),
    path("roster/<int:upload_id>/answer/", publishing.answer, name="answer"),
    path("roster/<int:upload_id>/publish/", publishing.publish, name="publish"),
    path("roster.xlsx", publishing.download_grid, name="download-grid"),
    path("roster.csv", publishing.download_roster, name="download-roster"),
]

urlpatterns = [
    path("", open_shifts.open_shifts, name="open"),
    path("mine/", my_shifts.my_shifts, name="mine"),
    path("mine/saved/", my_shifts.saved_copy, name="mine-saved"),
    path("manifest.json", installing.manifest, name="manifest"),
    path("service-worker.js", installing.service_worker),
    path("feed/<str:token>/shifts.ics", feed, name="feed"),
    path("board/", board.board, name="board"),
    path("manage/", publishing.manage, name="manage"),
    path("shifts/new/", shift.post_unlisted, name="post-unlisted"),
    path("shifts/<int:shift_id>/", shift.shift, name="shift"),
    path("shifts/<int:shift_id>/post/", shift.post, name="post"),
    path("shifts/<int:shift_id>/remove/", shift.remove, name="remove"),
    path("shifts/<int:shift_id>/options/", shift.post_with_options, name="post-options"),
    path("shifts/<int:shift_id>/trades/", trades.find, name="find-trade"),
    path("shifts/<int:shift_id>/sick/", shift_views.sick_call, name="sick-call"),
    path("shifts/<int:shift_id>/assign/", shift_views.assign, name="assign"),
    path("shifts/<int:shift_id>/retime/", shift_views.retime, name="retime"),
    path("shifts/<int:shift_id>/exchange/", shift_views.record_trade, name="record-trade"),
    path("shifts/<int:shift_id>/needs/", shift_views.needs, name="shift-needs"),
    path("shifts/<int:shift_id>/cancel/", shift_views.cancel, name="cancel"),
    path("trades/", trades.propose, name="propose-trade"),
    path("trades/<int:trade_id>/", trades.trade, name="trade"),
    path("trades/<int:trade_id>/accept/", trades.accept, name="accept-trade"),
    path("trades/<int:trade_id>/decline/", trades.decline, name="decline-trade"),
    path("postings/<int:number>/parts/", open_shifts.parts, name="parts"),
    path("p/<int:number>/", open_shifts.posting, name="posting"),
    path("postings/<int:number>/claim/", open_shifts.claim, name="claim"),
    path("postings/<int:number>/undo/", open_shifts.undo, name="undo"),
    path("postings/<int:number>/withdraw/", open_shifts.withdraw, name="withdraw"),
    path("units/<int:unit_id>/", include(_of_a_unit)),
]
