"""Compiled Viterbi and forward-backward over the candidate tags of each word."""
