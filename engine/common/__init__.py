"""What every layer uses: errors, limits, options, wording and arithmetic."""
