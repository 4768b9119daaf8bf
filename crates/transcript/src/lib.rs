//! Session transcripts of many agents, streamed into one model.
