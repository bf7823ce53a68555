"""Writing files safely. `_store` builds a result's folder from these."""
