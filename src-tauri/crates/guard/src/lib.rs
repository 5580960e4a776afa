//! Policy and the approval queue, as state machines that are handed the time.
