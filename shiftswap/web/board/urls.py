from django.urls import include, path

from shiftswap.web.board import (
    board,
    low_census,
    new_shifts,
    records,
    shift_changes,
    status,
    vacancies,
)

_of_a_unit = [
    path("board/", board.board, name="board"),
    path("days/<str:iso_date>/", board.day, name="day"),
    path("vacancies/new/", new_shifts.new_vacancy, name="new-vacancy"),
    path("postings/new/", new_shifts.post_for_someone, name="post-for-someone"),
    path("shifts/new/", new_shifts.new_shift, name="new-shift"),
    path("texts/<int:message_id>/resend/", board.resend, name="resend"),
    path("texts/<int:message_id>/followed-up/", board.followed_up, name="followed-up"),
    path("requests/<int:number>/approve/", shift_changes.approve, name="approve"),
    path("requests/<int:number>/deny/", shift_changes.deny, name="deny"),
    path("one-over/", low_census.one_over, name="one-over"),
    path("away/<int:away_id>/call-back/", low_census.call_back, name="call-back"),
    path("away/<int:away_id>/let-off/", low_census.end_standby, name="end-standby"),
    path("history/", records.history, name="history"),
    path("to-enter/", records.to_enter, name="to-enter"),
    path("to-enter.csv", records.to_enter_csv, name="to-enter-csv"),
    path("to-enter/<int:shift_id>/", records.entered, name="entered"),
    path("to-enter/<int:shift_id>/undo/", records.not_entered, name="not-entered"),
    path("report/", records.report, name="report"),
    path("wall/", records.wall, name="wall"),
    path("status/", status.status, name="status"),
    path("texts/<int:message_id>/", status.story, name="story"),
]

urlpatterns = [
    path("board/", board.board, name="board"),
    path("shifts/<int:shift_id>/sick/", shift_changes.sick_call, name="sick-call"),
    path("shifts/<int:shift_id>/not-sick/", shift_changes.not_sick, name="reverse-sick-call"),
    path("shifts/<int:shift_id>/assign/", shift_changes.assign, name="assign"),
    path("shifts/<int:shift_id>/retime/", shift_changes.retime, name="retime"),
    path("shifts/<int:shift_id>/exchange/", shift_changes.record_trade, name="record-trade"),
    path("shifts/<int:shift_id>/needs/", shift_changes.requires, name="shift-needs"),
    path("shifts/<int:shift_id>/cancel/", shift_changes.cancel, name="cancel"),
    path("shifts/<int:shift_id>/home/", low_census.send_home, name="send-home"),
    path("shifts/<int:shift_id>/volunteer/", low_census.volunteer, name="volunteer"),
    path("postings/<int:number>/calls/", vacancies.call, name="log-call"),
    path("postings/<int:number>/incentive/", vacancies.incentive, name="incentive"),
    path("postings/<int:number>/widen/", vacancies.widen_now, name="widen"),
    path("postings/<int:number>/record/", vacancies.record, name="record"),
    path("postings/<int:number>/record.csv", vacancies.record_csv, name="record-csv"),
    path("units/<int:unit_id>/", include(_of_a_unit)),
]
