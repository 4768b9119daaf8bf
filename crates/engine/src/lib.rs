//! One dream from end to end: load, learn, plan, publish, record.
