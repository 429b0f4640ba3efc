"""The method's parameters, each with its reason. `benchmarks.sensitivity` halves and doubles them one at a time.

The usual weights of the signals stand beside them, in `kind_prior` and `outlier_prior`: each session fits its own.
"""

# How people err. All of these are starting points, which a session's own votes and decisions replace.

ERROR = 0.06
"""The share of boxes that an annotator is first taken to get wrong."""
RECORD = 20
"""After this many boxes, an annotator's own record counts as much as the team's."""
BLUR = 0.02
"""The share of true matches that look different to everyone. It limits what the votes on one pair can prove."""
REPEAT = 0.15
"""The correlation between boxes that set one row against one kind, as errors belong partly to the row."""
CARD = 1.5
"""The log-odds that a card adds to each of its rows. It is less than one vote, as a card may be mixed."""
HASTE = 0.2
"""How often the admin's first word on a kind is a wrong one that a second look would mend."""

# Looks.

NEIGHBOURS = 10
"""A row's neighbourhood: small enough to lie within one kind, and large enough to give a density."""
TREES = 60
"""Enough that a row's share of the trees' votes is steady."""
RIDGE = 0.1
"""The kernel learner's allowance for noise, beside a kernel of 1."""
TEACHING = 2.5
"""A row teaches the learners what outliers look like once people make that so much likelier, in log-odds."""
PRESUMED = 40
"""This many random rows are presumed to be inliers, as is usual in technology-assisted review."""
CONTROLS = 3
"""So many more are presumed for each outlier that the admin marks unasked, as in a case-control study."""
MISTRUST = 0.3
"""The chance that a scan has no idea where a suspect belongs, so that further folders are tried."""
SPREAD = 1.0
"""Scales how far the weights of the signals may move from their usual values."""

# What is worth asking.

PRICE = 0.16
"""The wrong verdicts that a question must be expected to mend, with 100 rows flagged and F1 within 0.045 of perfect."""
VERIFYING = 10.0
"""Its multiple in a scan's verification, however many are flagged. There, confirming a finding counts as mending."""
ADMIN_PRICE = 1.5
"""Its multiple for a decision of the admin's, while they have made few."""
PATIENCE = 200
"""No admin would sit through more decisions. Their price rises without limit on the way."""
UNEXPLORED = 0.02
"""The chance that a region that nobody has seen is foreign, whatever the learners make of it."""
COHESION = 0.25
"""The share of a region that goes the way of its densest row."""
CROWD = 0.05
"""The chance that flagged rows that look alike are a kind that belongs, until the admin's decisions say more."""
SCEPTICISM = 2.0
"""Planning lowers the log-odds of a new kind by this much: trying a known kind is cheaper than founding one."""
REACH = 4.0
"""A random row is e to this power less likely than a neighbour to share a row's unknown kind."""
LINK = 0.15
"""Two kinds are set against each other if they are this likely to be one."""
FIRST_CARDS = 10
"""The admin's first review fits on a page or two. Annotators find the other kinds."""
GROWTH = 0.12
"""A round has this share of the questions so far. Smaller rounds learn sooner, and make people wait more often."""

# When to stop.

MARGIN = 0.036
"""The audit goes on until the bound is within this share of the rows of the best guess."""
AUDIT_SHARE = 0.3
"""The most of a budget that is kept for the audit."""
CALLBACKS = 6
"""How often annotators who work at different times may be called back for new questions."""
