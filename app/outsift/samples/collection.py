"""A made-up help desk: messages filed in four folders, a few in the wrong one and a few that fit none."""

import random
from dataclasses import dataclass

NAME = "Help desk messages (made-up sample)"
HEADER = ("folder", "text")

_PER_FOLDER = 60
_MISFILED_PER_FOLDER = 2
_OPENINGS = ("Hello,", "Hi there,", "Good morning,", "Dear team,", "Hi,")
_CLOSINGS = ("Thanks.", "Please help.", "Many thanks in advance.", "Could you look into it?", "Kind regards.")
_SENTENCES = {
    "Billing": (
        "My credit card was charged twice this month.",
        "The invoice shows the wrong VAT number.",
        "I need a copy of last month's invoice for my accountant.",
        "There is a fee on my bank statement that I do not recognise.",
        "The discount code was not taken off the total I paid.",
        "I would like to pay by bank transfer instead of credit card.",
        "The payment was declined although the card is valid.",
        "The amount on the receipt is higher than the price you quoted.",
        "Please move my monthly payment to the first of the month.",
        "I was billed after the invoice had already been paid.",
    ),
    "Delivery": (
        "My parcel has not arrived yet.",
        "The tracking number has shown no movement for a week.",
        "The courier left the parcel out in the rain.",
        "Can the driver deliver on Saturday instead?",
        "The tracking page says delivered, but nothing came to the door.",
        "I need to change the delivery address before it ships.",
        "The package has been sitting at the depot since Monday.",
        "Nobody was home, and the courier left no note.",
        "How long does express shipping take to the islands?",
        "Only one of the two parcels was on the delivery van.",
    ),
    "Repairs": (
        "My kettle stopped heating after three months.",
        "The toaster sparks and smells of burning.",
        "The blender motor makes a loud grinding noise.",
        "Is this fault still covered by the warranty?",
        "Water leaks from a crack near the handle.",
        "Do you sell spare parts, or must a technician repair it?",
        "The power switch is broken and will not stay down.",
        "It came back from the repair workshop with the same fault.",
        "The appliance blows a fuse whenever I plug it in.",
        "I would like it repaired or replaced under warranty.",
    ),
    "Signing in": (
        "I forgot my password and cannot sign in.",
        "The password reset link has expired.",
        "My account is locked after too many login attempts.",
        "The verification code never reaches my phone.",
        "The website says that my username does not exist.",
        "I want to change the email that I log in with.",
        "The app signs me out every few minutes.",
        "How do I turn off two-step verification on my account?",
        "Someone else seems to have logged in to my account.",
        "The login page keeps rejecting my new password.",
    ),
}
_STRAYS = (
    "Our choir rehearses on Thursday evenings in the village hall. We are short of tenors for the spring concert, "
    "and no audition is needed.",
    "I am a biology student looking for a summer internship. I have studied the migration of seabirds and attach "
    "a reference from my professor.",
    "Plant tulip bulbs in autumn, twice as deep as they are tall. They like a sunny border and soil that drains well.",
    "The home side won the cup final three goals to one. Their young striker scored twice in the second half.",
)


@dataclass(frozen=True)
class Message:
    folder: str
    text: str
    topic: str | None
    """The folder that it should be in, if there is one."""


def messages() -> list[Message]:
    draw = random.Random(0)
    folders = list(_SENTENCES)
    made = [Message(folder, text, None) for folder, text in zip(folders, _STRAYS, strict=True)]
    for topic, sentences in _SENTENCES.items():
        wrong = draw.sample([folder for folder in folders if folder != topic], _MISFILED_PER_FOLDER)
        for folder in wrong + [topic] * _PER_FOLDER:
            parts = [draw.choice(_OPENINGS) + "\n" + " ".join(draw.sample(sentences, 3)), draw.choice(_CLOSINGS)]
            made.append(Message(folder, " ".join(parts), topic))
    draw.shuffle(made)
    return made


def rows() -> list[tuple[str, ...]]:
    return [(message.folder, message.text) for message in messages()]
