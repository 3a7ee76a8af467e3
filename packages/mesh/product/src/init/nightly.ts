/** A GitHub Actions workflow. */
export const NIGHTLY_WORKFLOW = `name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

concurrency: nightly

permissions:
  contents: read

jobs:
  publish:
    runs-on: ubuntu-latest
    env:
      PRODUCTS_LOCATION: \${{ vars.PRODUCTS_LOCATION }}
      AWS_REGION: \${{ vars.AWS_REGION || 'us-east-1' }}
      AWS_ACCESS_KEY_ID: \${{ secrets.AWS_ACCESS_KEY_ID }}
      AWS_SECRET_ACCESS_KEY: \${{ secrets.AWS_SECRET_ACCESS_KEY }}
      AZURE_STORAGE_CONNECTION_STRING: \${{ secrets.AZURE_STORAGE_CONNECTION_STRING }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      # With no location, earlier nights are only in this cache, so a scheduled run must not start without it.
      # Start the first run by hand.
      - id: earlier
        uses: actions/cache/restore@v4
        with:
          path: |
            packages/*/published
            .cadastre
          key: mesh-\${{ github.run_id }}-\${{ github.run_attempt }}
          restore-keys: mesh-
          fail-on-cache-miss: \${{ github.event_name == 'schedule' && vars.PRODUCTS_LOCATION == '' }}
      # For a gs:// location, sign in here with google-github-actions/auth.
      # Fetch tonight's rows here.
      - run: npm run nightly
      - if: \${{ !cancelled() && steps.earlier.outcome == 'success' }}
        uses: actions/cache/save@v4
        with:
          path: |
            packages/*/published
            .cadastre
          key: mesh-\${{ github.run_id }}-\${{ github.run_attempt }}
`;
