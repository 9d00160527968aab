from django.urls import include, path

from shiftswap.web.schedule import cells, drafts, editing, grid

_unit_patterns = [
    path("", grid.schedule, name="schedule"),
    path("edit/", editing.edit_cell, name="edit-cell"),
    path("cell/", cells.edit_in_place, name="edit-in-place"),
    path("undo/", cells.undo, name="undo-in-draft"),
    path("copy/", drafts.copy, name="copy-weeks"),
    path("publish/", drafts.review, name="review-draft"),
    path("discard/", drafts.discard, name="discard-draft"),
]

urlpatterns = [
    path("schedule/", grid.schedule, name="schedule"),
    path("units/<int:unit_id>/schedule/", include(_unit_patterns)),
]
