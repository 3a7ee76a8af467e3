name: Release

# Started by hand. It needs the variable NPM_REGISTRY and the secret NPM_TOKEN.
on: workflow_dispatch

concurrency: release

permissions:
  contents: write

jobs:
  release:
    if: github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    env:
      NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          registry-url: ${{ vars.NPM_REGISTRY }}
      - run: npm test
      - run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
      - run: npm run release
      # If publishing stops half way, the versions that did go out still have to be on main.
      - if: ${{ !cancelled() }}
        run: git push --follow-tags
