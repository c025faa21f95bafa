"""The owner's word: what an agent may not undo unasked, and the proposals that it makes instead."""
