//! Handshakes, framing and the control client.
