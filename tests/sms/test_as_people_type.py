import pytest

from notifications.channels.sms.optouts import stopped_among
from notifications.channels.sms.stop_requests import Stop, stop_requested
from shiftswap.sms.reading import read_reply
from tests.support.floor import FRI, NIGHT, SAT, SUN, TUE, WED


def read(typed):
    return read_reply(typed, signed="Denise Carter")


@pytest.mark.parametrize(
    "typed",
    [
        *("Take 101 please", "I'll take 101, thanks!", "I can take shift 101", "yes take 101"),
        *("Take 101 - Denise", "TAKE 101\n\nDenise Carter, RN\n4 West (202) 555-0102"),
        *("take 101\n~Blessed~", "Take 101 Sent from my iPhone"),
        *("take 101\nThank you!\nDenise\nGod bless", "take 101\n--\nNight shift, 4 West"),
    ],
)
def test_a_plain_command_among_harmless_words_is_acted_on(typed):
    assert read(typed) == ("TAKE", 101, True)


@pytest.mark.parametrize(
    "typed",
    [
        *("don't take 101", "I can’t take 101", "Sorry cannot take 101", "take 101 no"),
        *("take 101?", "Can I take 101", "can you take 101", "did Maria take 101"),
        *('Loved "Reply TAKE 101"', "👍 to “TAKE 101”", "> TAKE 101", "👎 take 101"),
        *("take 101 or 102", "take 101 if nobody does", "take 101 7-11", "Maria will take 101"),
        *("take 101\nnever mind", "take 101\nbut only until 3", "take 101\nundo 101"),
        *("take 1234567890123", "take 101\nis it a night?"),
        *("Take 101\n7a-1p", "take 101\nfrom 3pm", "take 101\nand 102", "take 101\n- the morning"),
        *("Take 101\nlet me check with my husband\nDenise", "take 101\nsorry wrong person"),
    ],
)
def test_a_negation_a_question_or_a_quotation_is_not(typed):
    assert read(typed) == ("TAKE", None, False)


def test_the_sender_is_told_each_time_that_nothing_changed(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)
    floor.clear_texts()

    for _ in range(4):
        floor.reply(floor.denise, f"should I undo {posting.number}")
        assert (
            "We didn't understand that, so nothing changed. To undo a claim, reply UNDO"
            in floor.text(floor.denise)
        )
    assert floor.holder(posting) == floor.denise


@pytest.mark.parametrize(
    "typed", ["UNDO", "undo, sorry!", "Undo\nDenise 555-0102", "UNDO {} sorry"]
)
def test_undo_needs_no_number_for_the_only_recent_claim(floor, typed):
    floor.claim(floor.denise, floor.post(floor.maria, FRI))
    floor.wait(minutes=20)
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)

    floor.reply(floor.denise, typed.format(posting.number))

    assert floor.roster() == ["Maria Lopez: Wed Mar 3 7a – 7p", "Denise Carter: Fri Mar 5 7a – 7p"]


def test_with_none_or_two_a_bare_undo_does_nothing_and_says_so(floor):
    floor.reply(floor.denise, "undo")
    assert "You have no claim" in floor.text(floor.denise)

    first, second = (floor.claim(floor.denise, floor.post(floor.maria, day)) for day in (WED, FRI))
    floor.reply(floor.denise, "undo")

    assert floor.texts(floor.denise)[-1] == (
        "4 West: Which claim do you want to undo? Nothing has changed yet. "
        f"Reply UNDO {second.posting_id} for Fri Mar 5 7a-7p; "
        f"UNDO {first.posting_id} for Wed Mar 3 7a-7p."
    )


def test_shifts_lists_all_that_fit_a_pending_claim_and_how_many_more(floor):
    floor.rules(review_all=True, week="fine")
    for day in (TUE, WED, FRI, SAT):
        floor.shift(floor.denise, day)
    floor.claim(floor.denise, floor.post(floor.maria, SUN))
    floor.clear_texts()

    floor.reply(floor.denise, "SHIFTS")
    assert floor.text(floor.denise) == (
        "4 West: You work Tue Mar 2 7a-7p; Wed Mar 3 7a-7p; Fri Mar 5 7a-7p; Sat Mar 6 7a-7p. "
        "Needs approval, not yours yet: Sun Mar 7 7a-7p. No open shifts for you right now."
    )

    for day in range(10, 15):
        floor.shift(floor.denise, SUN.replace(day=day), NIGHT)
    floor.reply(floor.denise, "SHIFTS")
    says = floor.text(floor.denise)
    assert "Thu Mar 11 7p-Fri 7a and 3 more." in says
    assert says.endswith("All: http://testserver")


@pytest.mark.parametrize(
    "typed",
    [
        *("Opt out", "Stop.", "no more texts please", "STOP!!", "please stop", "opt-out"),
        *("Stop texting me", "don't text me", "Do not send me any more messages", "Unsubscribe me"),
        *("take me off this list", "remove me", "wrong number", "I want to opt out of these texts"),
        *("Sorry, you have the wrong number", "stop sending these", "stop texting this number"),
        *("Stop texting me, I'll check the app for shifts", "stop texting me ill use the app"),
        *("Stop texting me. This is the 3rd time I've asked", "don't text me at this number"),
        *("I retired, take me off your list", "take me off the list please", "stop bothering me"),
        *("stop texting me for good", "Don't text me at all", "stop sending me this stuff"),
        *("opt out of this", "unsubscribe me from ShiftSwap", "no more texts from this number"),
        *("stop spamming me", "stop everything"),
        *("I'm sick of these texts, stop texting me", "Stop texting 202-555-0102"),
        *("stop texting me, I don't work there anymore", "stop the offers and all other texts"),
    ],
)
def test_any_reasonable_wording_opts_out(typed):
    assert stop_requested(typed) == Stop.ALL_TEXTS


@pytest.mark.parametrize(
    "typed",
    [
        *("cancel 101", "take me off Wednesday", "don't stop texting me", "I'll stop by at 3"),
        *("when does it end", "I want to opt out of Friday", "I didn't mean to opt out"),
        *('Liked "Msg rates may apply. Reply STOP to opt out."', "I never get texts", "take 101"),
        *("UNDO 101 sorry wrong number", "oops wrong number", "I typed the wrong number"),
        *("I'm sick, please take me off", "Undo 102. Please take me off", "tomorrow, remove me"),
        *("my kid has a fever take me off", "can't come in, take me off the list"),
        *("stop texting me about Friday", "stop texting me about 102", "unsubscribe me from Sat"),
        *("I'm sick today so don't text me", "Cancel my shift and stop texting me"),
        *("I need to be off so please take me off", "no more texts tonight"),
        *("My kid is throwing up, take me off the list", "Im sik please take me off the list"),
        *("migraine, cant do it. stop texting me", "stop texting me about this one"),
        *("Please take me off", "stop sending reminders", "don't text me at night"),
        *("cancel my pickup", "cancel my overtime", "cancel the extra shift", "cancel pickup"),
        *("don't text me on my day off", "I'm ill, stop texting me", "no texts until January"),
        *("stop texting me while I'm on vacation", "Stop, I took the wrong one"),
        *("stop texting me about the 3rd", "Dec 25 is out, stop texting me"),
        *("opt out of standby", "opt out of the Christmas shift", "take me off everything"),
    ],
)
def test_other_uses_of_those_words_do_not(typed):
    assert stop_requested(typed) in {None, Stop.UNCLEAR}


@pytest.mark.parametrize(
    "typed",
    [
        *("stop offers", "Stop sending me offers", "please stop asking me", "no more offers"),
        *(
            "stop texting me about open shifts",
            "I don't want extra shifts",
            "turn off shift offers",
        ),
        *("Unsubscribe me from open shift texts", "stop asking me to pick up", "opt out of offers"),
        *("no offers", "offers off", "pause offers", "stop texting me about shifts"),
    ],
)
def test_a_request_to_stop_offers_mutes_only_offers(floor, typed):
    floor.choose(floor.denise, wants_offers=True)

    floor.reply(floor.denise, typed)
    assert "Open shift offers are off" in floor.text(floor.denise)
    floor.claim(floor.denise, floor.post(floor.maria))
    floor.post(floor.maria, SAT)

    assert "Confirmed" in floor.text(floor.denise)


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("I'm sick, please take me off", "NOT recorded. Call your unit now"),
        ("take me off Wednesday", "call the unit"),
        ("I'm sick, can't do my shifts this week", "NOT recorded"),
        ("I'm sick, undo 101 I think", "your text. To undo a claim, reply UNDO"),
        ("cancel my pickup", "UNDO to give back"),
        ("stop the offers for Friday", "STOP OFFERS to stop offers"),
        ("no more offers for 2 weeks", "STOP OFFERS to stop offers"),
        ("stop texting me about 101", "STOP to stop all texts"),
        ("STOP. I quit on Friday", "STOP to stop all texts"),
        ("don't stop the offers", "reply TAKE"),
    ],
)
def test_a_message_about_a_shift_leaves_texts_on_and_says_what_to_do(floor, typed, answer):
    floor.choose(floor.denise, wants_offers=True)

    floor.reply(floor.denise, typed)

    assert answer in floor.text(floor.denise)
    floor.post(floor.maria)
    assert "Reply TAKE" in floor.text(floor.denise)


@pytest.mark.parametrize("typed", ["START OFFERS", "offers on", "please turn offers back on"])
def test_offers_can_be_turned_on_again_by_text(floor, typed):
    floor.post(floor.maria)
    floor.reply(floor.denise, "stop offers")
    assert "reply START OFFERS" in floor.text(floor.denise)

    floor.reply(floor.denise, typed)
    floor.work("wake_idle_offers")
    floor.wait(minutes=10)

    answer, offer = floor.texts(floor.denise)
    assert "Open shift offers are on" in answer
    assert "Reply TAKE" in offer


def test_undo_with_take_me_off_is_an_undo(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)

    floor.reply(floor.denise, f"Undo {posting.number}. Please take me off")

    assert floor.holder(posting) == floor.maria
    assert not stopped_among([floor.denise.phone])
    assert read("take 101, take me off") == ("TAKE", None, False)


def test_an_opt_out_that_twilio_does_not_know_is_confirmed_once_with_the_way_back(floor):
    floor.reply(floor.denise, "no more texts please")
    floor.reply(floor.denise, "Stop.")
    floor.claim(floor.denise, floor.post(floor.maria))

    assert floor.text(floor.denise).endswith("call the unit. To turn texts back on, reply START.")

    floor.reply(floor.denise, "Start!")
    assert not stopped_among([floor.denise.phone])
    assert "Texts to this phone are on" in floor.text(floor.denise)


def test_a_nurse_who_took_the_wrong_number_can_say_so(floor):
    posting = floor.post(floor.maria)
    floor.reply(floor.denise, f"TAKE {posting.number}")

    floor.reply(floor.denise, f"UNDO {posting.number} sorry wrong number")

    assert floor.holder(posting) == floor.maria
    assert not stopped_among([floor.denise.phone])


def test_an_undo_with_a_number_below_it_is_not_taken_for_a_bare_one():
    assert read("Undo\nnumber 101") == ("UNDO", None, False)


def test_a_sick_call_by_text_is_answered_when_hints_have_run_out(floor):
    for typed in ["103", "Yes please", "what?", "I am sick today, cannot come in"]:
        floor.reply(floor.denise, typed)

    assert "Your call-off is NOT recorded." in floor.texts(floor.denise)[-1]
