"""The stages of each method, in order, with their titles."""

from outsift.core.step import Method

STAGES = {
    Method.HOD: {
        "candidates": "Find the candidates",
        "training": "Learn what “the same kind” means",
        "threshold": "Find the threshold",
        "context": "Choose the context inliers",
        "pruning": "Prune the candidates",
        "selection": "Ask about the candidates",
        "verdicts": "Give the verdicts",
    },
    Method.ADAPTIVE: {
        "kinds": "Find the kinds",
        "rounds": "Ask about suspects, in rounds",
        "audit": "Audit a random sample",
        "verdicts": "Give the verdicts",
    },
}
