"""From cells to results: workers, the store of finished cells, and tuning."""
