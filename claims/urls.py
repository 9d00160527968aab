from django.urls import include, path

from claims.board import views as board
from claims.publishing import views as publishing
from claims.views import my_shifts, open_shifts, shift

_of_a_unit = [
    path("board/", board.board, name="board"),
    path("days/<str:iso_date>/", board.day, name="day"),
    path("vacancies/new/", board.new_vacancy, name="new-vacancy"),
    path("postings/new/", board.post_for_someone, name="post-for-someone"),
    path("shifts/new/", board.new_shift, name="new-shift"),
    path("texts/<int:message_id>/resend/", board.resend, name="resend"),
    path("texts/<int:message_id>/followed-up/", board.followed_up, name="followed-up"),
    path("manage/", publishing.manage, name="manage"),
    path("staff/upload/", publishing.upload_staff, name="upload-staff"),
    path("roster/upload/", publishing.upload_roster, name="upload-roster"),
    path("roster.csv", publishing.download_roster, name="download-roster"),
]

urlpatterns = [
    path("", open_shifts.open_shifts, name="open"),
    path("mine/", my_shifts.my_shifts, name="mine"),
    path("board/", board.board, name="board"),
    path("manage/", publishing.manage, name="manage"),
    path("shifts/new/", shift.post_unlisted, name="post-unlisted"),
    path("shifts/<int:shift_id>/", shift.shift, name="shift"),
    path("shifts/<int:shift_id>/post/", shift.post, name="post"),
    path("shifts/<int:shift_id>/cancel/", shift.cancel, name="cancel"),
    path("p/<int:number>/", open_shifts.posting, name="posting"),
    path("postings/<int:number>/claim/", open_shifts.claim, name="claim"),
    path("postings/<int:number>/undo/", open_shifts.undo, name="undo"),
    path("postings/<int:number>/withdraw/", open_shifts.withdraw, name="withdraw"),
    path("units/<int:unit_id>/", include(_of_a_unit)),
]
