"""Questions about a corpus or its clusters: near words, how many classes, agreement, phrases and topics."""
