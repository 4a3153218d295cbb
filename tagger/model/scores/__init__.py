"""The transition and emission scores of an HMM, and how they are estimated from counts."""
