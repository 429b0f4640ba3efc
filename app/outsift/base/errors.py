"""What a service raises when it will not do something. The message is for the user to read."""


class Refused(Exception):
    """The request is understood, but its content is not acceptable."""

    status = 422


class SignInNeeded(Refused):
    status = 401


class Forbidden(Refused):
    status = 403


class NotFound(Refused):
    status = 404


class Conflict(Refused):
    """It cannot be done in the present state."""

    status = 409


class TooLarge(Refused):
    status = 413


class Throttled(Refused):
    status = 429


class Unavailable(Refused):
    status = 503
