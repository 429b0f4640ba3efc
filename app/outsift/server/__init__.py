"""The web application as a whole: every feature's routes, the home page, and the processes that serve them."""
