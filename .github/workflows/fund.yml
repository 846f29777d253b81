# Runs the fund in this repository after each close, keeps its record on the `data` branch, and publishes its site.
# Written by `paperfund init --github`. Start it once by hand: gh workflow run fund.yml -f action=start
name: Fund

on:
  schedule:
    # UTC, after the close in summer and winter. GitHub drops some schedules, and a completed day is left alone.
    - cron: "47 21 * * 1,2,3,4,5"
    - cron: "47 0 * * 2,3,4,5,6"
  workflow_dispatch:
    inputs:
      action:
        description: What to do. Only start may begin a new record
        type: choice
        options: [run, start, halt, unhalt, resume]
        default: run
      run_id:
        description: For resume, the run's date, as YYYY-MM-DD
        type: string

concurrency:
  group: fund
  cancel-in-progress: false

permissions: {}

jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 75
    permissions:
      contents: write # to push the data branch
    outputs:
      site: ${{ steps.upload.outcome }}
    env:
      ACTION: ${{ inputs.action }}
      RUN_ID: ${{ inputs.run_id }}
    steps:
      - uses: actions/checkout@v7

      - name: Look for a fund
        if: hashFiles('fund.toml') == ''
        run: echo "::notice::There is no fund.toml here, so there is nothing to run. Make one with paperfund init --github."

      - uses: actions/setup-python@v7
        if: hashFiles('fund.toml') != ''
        with:
          python-version: "3.13"

      - uses: actions/cache@v6
        if: hashFiles('fund.toml') != ''
        with:
          path: ~/.cache/uv
          # This file names the commit, and so the lock.
          key: uv-${{ runner.os }}-${{ hashFiles('.github/workflows/fund.yml') }}

      - name: Install paperfund
        id: install
        if: hashFiles('fund.toml') != ''
        timeout-minutes: 10
        env:
          PAPERFUND_GIT: "FILL-IN"
          PAPERFUND_COMMIT: "FILL-IN"
        run: |
          if [ "$PAPERFUND_GIT" = FILL-IN ] || [ "$PAPERFUND_COMMIT" = FILL-IN ]; then
            echo "::error::Set PAPERFUND_GIT and PAPERFUND_COMMIT in .github/workflows/fund.yml to paperfund's git address and a commit."
            exit 1
          fi
          git clone --quiet "$PAPERFUND_GIT" "$RUNNER_TEMP/paperfund"
          cd "$RUNNER_TEMP/paperfund"
          git checkout --quiet "$PAPERFUND_COMMIT"
          # Its dependencies are pinned too, since they run beside your keys.
          pip install --quiet --only-binary :all: uv==0.13.15
          uv pip install --quiet --system --require-hashes --requirements pyproject.toml --constraints requirements.lock
          # From the clone, where paperfund reads its own address and commit.
          uv pip install --quiet --system --no-deps --build-constraints requirements.lock --refresh-package paperfund .

      - name: Restore the record
        id: pull
        if: steps.install.outcome == 'success'
        timeout-minutes: 10
        run: |
          case "$ACTION" in
            start) paperfund pull --start ;;
            *) paperfund pull ;;
          esac

      - name: Run the day
        if: steps.pull.outcome == 'success'
        timeout-minutes: 40 # well inside the job's limit, which leaves time to save the record
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          SEC_CONTACT: ${{ secrets.SEC_CONTACT }}
          APPRISE_POSTS: ${{ secrets.APPRISE_POSTS }}
          APPRISE_ALERTS: ${{ secrets.APPRISE_ALERTS }}
        # With exec, a cancellation's signal reaches paperfund and not only the shell.
        run: |
          case "$ACTION" in
            halt | unhalt) paperfund "$ACTION" ;;
            resume) exec paperfund resume -- "$RUN_ID" ;;
          esac
          exec paperfund run

      - name: Save the record
        id: push
        # Also after a failure, a timeout or a cancellation: spend that is not saved escapes the budget.
        if: always() && steps.pull.outcome == 'success'
        run: paperfund push || { sleep 15; paperfund push; }

      - name: Build the site
        id: site
        # A failed day is published too, but nothing that the data branch lacks.
        if: ${{ !cancelled() && steps.push.outcome == 'success' }}
        run: paperfund site --out public

      - uses: actions/upload-pages-artifact@v5
        id: upload
        if: ${{ !cancelled() && steps.site.outcome == 'success' }}
        with:
          path: public

  deploy:
    needs: run
    if: ${{ !cancelled() && needs.run.outputs.site == 'success' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v5
        id: deploy
