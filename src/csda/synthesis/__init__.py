"""Training samples that real photos lack: generated scenes, pasting, damage and harder copies."""
