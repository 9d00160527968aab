from django.urls import path

from shiftswap.web.nurse import installing, me, my_shifts, open_shifts, shift, trades

urlpatterns = [
    path("", open_shifts.open_shifts, name="open"),
    path("mine/", my_shifts.my_shifts, name="mine"),
    path("mine/saved/", my_shifts.saved_copy, name="mine-saved"),
    path("manifest.json", installing.manifest, name="manifest"),
    path("service-worker.js", installing.service_worker),
    path("shifts/new/", shift.post_unlisted, name="post-unlisted"),
    path("shifts/<int:shift_id>/", shift.shift, name="shift"),
    path("shifts/<int:shift_id>/post/", shift.post, name="post"),
    path("shifts/<int:shift_id>/remove/", shift.remove, name="remove"),
    path("shifts/<int:shift_id>/correct/", shift.correct, name="correct"),
    path("shifts/<int:shift_id>/options/", shift.post_with_options, name="post-options"),
    path("shifts/<int:shift_id>/trades/", trades.find, name="find-trade"),
    path("trades/", trades.propose, name="propose-trade"),
    path("trades/<int:trade_id>/", trades.trade, name="trade"),
    path("trades/<int:trade_id>/accept/", trades.accept, name="accept-trade"),
    path("trades/<int:trade_id>/decline/", trades.decline, name="decline-trade"),
    path("postings/<int:number>/parts/", open_shifts.parts, name="parts"),
    path("p/<int:number>/", open_shifts.posting, name="posting"),
    path("postings/<int:number>/claim/", open_shifts.claim, name="claim"),
    path("postings/<int:number>/undo/", open_shifts.undo, name="undo"),
    path("postings/<int:number>/withdraw/", open_shifts.withdraw, name="withdraw"),
    path("me/", me.me, name="me"),
    path("me/welcomed/", me.dismiss_welcome, name="dismiss-welcome"),
    path("me/push/", me.push_on, name="push-on"),
    path("me/push/off/", me.push_off, name="push-off"),
    path("me/calendar/reset/", me.new_feed, name="new-feed"),
    path("terms/", me.terms, name="terms"),
]
