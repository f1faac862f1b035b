"""HTTP on the OSC port's number: OSCQuery, OSC over WebSocket and the console."""
