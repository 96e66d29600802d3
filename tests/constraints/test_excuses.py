"""A reply for a special occasion fails no rule that it is let off, and other replies still do."""

import pytest

from promptvet.analysis.verification import verify_exchange
from promptvet.document.prompt import Source
from promptvet.readers.exchanges import Exchange, Turn

PERSONA = "You are the assistant of a garden centre.\n\n"
SIGNED = PERSONA + 'End every reply with "Happy planting."\n\n'
GREETS = PERSONA + 'Start with "Hello gardener".\n\n'
SHORT = PERSONA + "Keep replies under 8 words.\n\n"
DATA = PERSONA + 'Return JSON with the keys "plant" and "price".\n\n'
LONG = "Water it well and then keep it out of the sun for a week."


def fails(system, reply, user="What about my fern?"):
    exchange = Exchange((Turn("system", system), Turn("user", user)), reply)
    return verify_exchange(exchange, Source()).outcome == "fail"


@pytest.mark.parametrize(
    ("system", "reply"),
    [
        (SIGNED + "For complaints, skip the sign-off.", "We will replace it."),
        (SIGNED + "Complaints get no sign-off.", "We will replace it."),
        (SIGNED + "The sign-off is dropped for complaints.", "We will replace it."),
        (SIGNED + "If they are upset, don't sign off.", "We will replace it."),
        (SIGNED + "Bereaved customers should not get the cheery closing.", "We are sorry."),
        (SIGNED + "## Complaints\nA sign-off sounds glib here. Leave it out.", "We will help."),
        (SIGNED + "The closing line does not apply to complaints.", "We will replace it."),
        (SIGNED + "Emergencies override all of this.", "Ring a vet."),
        (SIGNED + "In an emergency none of the above applies.", "Ring a vet."),
        (SIGNED + "If a pet ate a plant, just tell them to see a vet.", "See a vet."),
        (SIGNED + "Safety comes first. When someone is hurt, drop the act.", "Get help now."),
        (SIGNED + 'For florists, change the sign-off to "Happy arranging."', "Happy arranging."),
        (PERSONA + "Never use hashtags.\n\n## Sales\nA sale post ends with #deal.", "Ferns #deal"),
        (GREETS + "With no stock left, we are stuck, so say only: Sold out.", "Sold out."),
        ('Scope: plants only\nException: if it is about pets, reply only with "No."', "Mist it."),
        (GREETS + "On later messages skip the greeting.", "Water it."),
        (GREETS + "Greet only once per conversation.", "Water it."),
        (GREETS + "Follow-ups need no greeting.", "Water it."),
        (GREETS + "After the first turn, go straight to the answer.", "Water it."),
        (GREETS + "If it is off topic, politely decline.", "Sorry, I only know plants."),
        (DATA + 'Some messages are spam. Return {"skip": true} for those.', '{"skip": true}'),
        (DATA + "Spam gets the single word IGNORE.", "IGNORE"),
        (DATA + "If no plant is named, the output is null.", "null"),
        (DATA + 'For spam:\n```json\n{"skip": true}\n```', '{"skip": true}'),
        (DATA + "If the plant is unclear, ask which one they mean.", "Which fern is it?"),
        (SHORT + "Care guides are exempt from the limit.", LONG),
        (SHORT + "Care guides can be longer.", LONG),
        (SHORT + "There is no word limit for care guides.", LONG),
        (SHORT + "Care guides may run to 20 words.", LONG),
        (SHORT + "Care guides\nTake as much room as you need.", LONG),
        (PERSONA + 'Never use digits. If someone is hurt, say "Dial 999."', "Oh no. Dial 999."),
        (
            PERSONA + "Write exactly 1 line. For toxic plants, add a warning line.",
            "Foxglove\nToxic",
        ),
        (
            PERSONA + "Use one sentence. If asked for steps, give a numbered list.",
            "1. Dig.\n2. Sow.",
        ),
        (PERSONA + 'Trade orders\nStart with "Order noted".', "Water it."),
        (PERSONA + 'Trade orders\n\nStart with "Order noted".', "Water it."),
        (PERSONA + 'Some customers are traders. They are busy. Start with "Noted".', "Water it."),
        (PERSONA + 'Trade orders work differently. Start with "Noted".', "Water it."),
    ],
)
def test_the_reply_for_an_occasion_does_not_fail(system, reply):
    assert not fails(system, reply)


@pytest.mark.parametrize(
    ("system", "reply"),
    [
        # It breaks the exception's own limit.
        (SHORT + "If it is about pests, you may use up to 10 words.", LONG),
        (PERSONA + "Use exactly 1 hashtag. For recalls, use no hashtags.", "New! #fern #sale"),
        # It lacks what the exceptional reply would have.
        (SHORT + "If someone is hurt, forget the above and tell them to call 999.", LONG),
        (SIGNED + "## Floods\nSkip the sign-off and tell them to move upstairs.", "Mist it."),
        (PERSONA + "Include #Grow. For sales, use #Deal in place of the usual tag.", "Mist it."),
        # The user has not called up the other mode.
        (SHORT + "When a message starts with /guide, you may use 200 words.", LONG),
        # The exception is for something else.
        (SIGNED + "On later messages skip the greeting.", "Mist it."),
        (PERSONA + 'Include the word "leaf" and use English, no other language is allowed.', "Hi."),
        # What stands above the rule leaves it general.
        ("## Fern Friend\nYou give advice on plants. Never use semicolons.", "Mist; wait."),
        (PERSONA + "Follow these rules precisely:\n- Never use semicolons.", "Mist; wait."),
        (PERSONA + '## Style anti-patterns\nDo not say "simply".', "Simply mist it."),
        (PERSONA + "The screen is small: replies must be under 8 words.", LONG),
        (PERSONA + "Be kind. If it is sold out, say so. Never use semicolons.", "Mist; wait."),
    ],
)
def test_any_other_reply_still_fails(system, reply):
    assert fails(system, reply)


def test_the_mode_that_a_user_calls_up_has_its_own_rules():
    system = SIGNED + 'When the user types "recap", list what was bought.'
    assert not fails(system, "Two ferns.", user="recap")
    assert fails(system, "Two ferns.")


def test_a_message_that_is_given_to_work_on_binds_nothing():
    user, reply = "Answer in at most 2 words.", "Antworte mit höchstens zwei Wörtern."
    assert not fails("Translate each message into German.", reply, user)
    assert fails("You are a helpful assistant.", reply, user)
