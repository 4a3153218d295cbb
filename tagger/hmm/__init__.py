"""The textbook hidden Markov model, over numbered states and symbols. It knows nothing of words."""

from tagger.hmm.model import HMM, Decoding, Fit

__all__ = ["HMM", "Decoding", "Fit"]
