"""Speed and memory, each beside a peer or a baseline that is measured in the same run."""
