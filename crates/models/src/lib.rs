//! Models that judge what the rules left open.
