#!/usr/bin/env bash
# The commit, branch and run that benchlog push finds, in git and on each CI service.
# shellcheck source=test/lib/command.sh
source test/lib/command.sh
install_packages git

# labelled WANTED DESCRIPTION [VARIABLE=VALUE]...: pushes with the options in "given", and compares the labels in "shown".
labelled() {
	fresh_log | env "${@:3}" benchlog push "${given[@]}" --name "$tests_run.txt" - >/dev/null 2>&1
	is "$(sql "SELECT $shown FROM benchlog_timeseries WHERE source_file LIKE '%/$tests_run.txt' LIMIT 1")" "$1" "$2"
}
given=(--git)
shown='commit, branch'

# event NAME JSON: a file as GitHub writes it.
event() {
	echo "{\"body\": \"a \\\"repository\\\": {[\", \"list\": [{\"repository\": {\"default_branch\": \"no\"}}], $2,
		\"repository\": {\"owner\": {\"full_name\": \"no\"}, \"full_name\": \"us/shop\", \"default_branch\": \"main\"}}" >"$TEST_DIR/$1.json"
}
event fork '"pull_request": {"head": {"ref": "main", "repo": {"full_name": "them/shop"}}, "base": {"ref": "release"}}'
event own '"pull_request": {"head": {"ref": "fix", "repo": {"full_name": "us/shop"}}, "base": {"ref": "main"}}'
event comment '"issue": {"pull_request": {"url": "https://api.example.com/repos/us/shop/pulls/7"}}'
event chained '"workflow_run": {"head_branch": "main", "head_repository": {"full_name": "them/shop"}}'

contains "$(run push --git .)" $'found no commit, neither from git nor in CI variables\nbenchlog: hint: See what "git log -1" says in this folder.\nexit 2' \
	"outside a repository and outside CI, nothing is pushed"

# With no checkout, the variables are all there is.
labelled "a1|main" "GitHub: a push" GITHUB_SHA=a1 GITHUB_REF=refs/heads/main GITHUB_HEAD_REF= GITHUB_BASE_REF=
labelled "a2|fix" "GitHub: a pull request has its source branch" \
	GITHUB_SHA=a2 GITHUB_REF=refs/pull/7/merge GITHUB_HEAD_REF=fix GITHUB_BASE_REF=main
labelled "a3|fork:main" "GitHub: a fork's main is not ours" GITHUB_SHA=a3 GITHUB_HEAD_REF=main GITHUB_BASE_REF=main
labelled "a4|fork:main" "GitHub: a fork's main aimed at a release branch is not ours" GITHUB_SHA=a4 \
	GITHUB_REF=refs/pull/7/merge GITHUB_HEAD_REF=main GITHUB_BASE_REF=release GITHUB_EVENT_PATH="$PWD/fork.json"
labelled "a5|pull:main" "GitHub: main merged into a release branch is not main" \
	GITHUB_SHA=a5 GITHUB_REF=refs/pull/7/merge GITHUB_HEAD_REF=main GITHUB_BASE_REF=release
labelled "a6|fix" "GitHub: a review names its pull request's branch in the event" \
	GITHUB_SHA=a6 GITHUB_REF=refs/pull/7/merge GITHUB_EVENT_PATH="$PWD/own.json"
labelled "a7|gh-readonly-queue/main/pr-7-a1" "GitHub: a merge queue is not yet main" \
	GITHUB_SHA=a7 GITHUB_REF=refs/heads/gh-readonly-queue/main/pr-7-a1
labelled "a8|tag:main" "GitHub: a tag is no branch" GITHUB_SHA=a8 GITHUB_REF=refs/tags/main GITHUB_REF_NAME=main
printf %s '{"repository": {"default_branch": "ma'\\ >cut.json
labelled "a9|main" "GitHub: a cut-off event does no harm" GITHUB_SHA=a9 GITHUB_REF_NAME=main GITHUB_EVENT_PATH="$PWD/cut.json"

labelled "b1|fix" "GitLab: a push" CI_COMMIT_SHA=b1 CI_COMMIT_REF_NAME=fix
labelled "b2|fork:fix" "GitLab: a fork" CI_COMMIT_SHA=b2 CI_COMMIT_REF_NAME=refs/merge-requests/7/merge \
	CI_MERGE_REQUEST_{SOURCE_BRANCH_NAME=fix,TARGET_BRANCH_NAME=main,SOURCE_PROJECT_ID=12,PROJECT_ID=11}
labelled "b3|tag:v1" "GitLab: a tag" CI_COMMIT_SHA=b3 CI_COMMIT_REF_NAME=v1 CI_COMMIT_TAG=v1
buildkite=(BUILDKITE_{BRANCH=fix,PULL_REQUEST_BASE_BRANCH=main,REPO=git@example.com:us/shop.git})
labelled "c1|fix" "Buildkite: one repository under two URLs is no fork" \
	BUILDKITE_COMMIT=c1 "${buildkite[@]}" BUILDKITE_PULL_REQUEST_REPO=https://example.com/us/shop
labelled "c2|fork:fix" "Buildkite: a fork" \
	BUILDKITE_COMMIT=c2 "${buildkite[@]}" BUILDKITE_PULL_REQUEST_REPO=https://example.com/them/shop.git
labelled "d1|pull/7" "CircleCI: a fork" CIRCLE_SHA1=d1 CIRCLE_BRANCH=pull/7
labelled "e1|release/1" "Azure: a push" BUILD_SOURCEVERSION=e1 BUILD_SOURCEBRANCH=refs/heads/release/1
labelled "e2|fork:fix" "Azure: a fork" BUILD_SOURCEVERSION=e2 BUILD_SOURCEBRANCH=refs/pull/7/merge \
	SYSTEM_PULLREQUEST_{SOURCEBRANCH=refs/heads/fix,TARGETBRANCH=refs/heads/main,ISFORK=True}
labelled "f1|fix" "Bitbucket: a push" BITBUCKET_COMMIT=f1 BITBUCKET_BRANCH=fix
labelled "f2|main" "Jenkins: a push" GIT_COMMIT=f2 GIT_BRANCH=origin/main
labelled "f3|fix" "Jenkins: a pull request" GIT_COMMIT=f3 BRANCH_NAME=PR-7 CHANGE_BRANCH=fix CHANGE_TARGET=main
contains "$(fresh_log | GIT_COMMIT=f4 GIT_BRANCH=main run push --git --name lost.txt -)" \
	"could not read the commit's history" "a job without a checkout is told what it loses"

git init -q -b main repository
cd repository
old=$(new_commit)
git checkout -qb merged
side=$(new_commit)
git checkout -q main
git merge -q --no-ff -m merge merged
main=$(new_commit)
git checkout -qb fix "$old"
fix=$(new_commit)
labelled "$fix|fix" "outside CI, git names both"
labelled "$fix|fix" "Buildkite: a build started by hand" BUILDKITE_COMMIT=HEAD BUILDKITE_BRANCH=fix

on_main=("GITHUB_SHA=$main" GITHUB_REF=refs/heads/main)
labelled "$fix|fix" "the checkout wins over the variables" "${on_main[@]}"
contains "$(env "${on_main[@]}" benchlog check -b branch=main --git || true)" "commit=$fix against" \
	"check --git names the same commit"

git checkout -q --detach "$fix"
labelled "$fix|fix" "a detached head takes the one branch that points at it"
labelled "$fix|pull/7" "a comment's job that checks out the pull request is not on main" \
	"${on_main[@]}" GITHUB_EVENT_PATH="$TEST_DIR/comment.json"
labelled "$fix|fix" "pull_request_target with the request checked out is the request's" \
	"${on_main[@]}" GITHUB_HEAD_REF=fix GITHUB_BASE_REF=main
git checkout -q main
labelled "$main|main" "pull_request_target with its default checkout is main's" \
	"${on_main[@]}" GITHUB_HEAD_REF=fix GITHUB_BASE_REF=main

git clone -q . ../fork
cd ../fork
theirs=$(new_commit)
labelled "$theirs|fork:main" "a chained workflow that checks out a fork's main is not on ours" \
	"${on_main[@]}" GITHUB_EVENT_PATH="$TEST_DIR/chained.json"
labelled "$theirs|pull/7" "a comment's job that checks out a fork's main is not on ours" \
	"${on_main[@]}" GITHUB_EVENT_PATH="$TEST_DIR/comment.json"
git checkout -q --detach "$main"
labelled "$main|main" "a pull request's job that measures the target stores it as the target's" \
	GITHUB_SHA=a2 GITHUB_REF=refs/pull/7/merge GITHUB_HEAD_REF=fix GITHUB_BASE_REF=main

cd ../repository
git checkout -q "$old"
labelled "$old|main" "an old commit of main is main's, as in a backfill"
labelled "$old|main" "a tag on main is main's" "GITHUB_SHA=$old" GITHUB_REF=refs/tags/v1
git checkout -q "$side"
git branch -qD merged
labelled "$side|" "a commit that was only merged into main is not main's"
contains "$(fresh_log | run push --git --name nowhere.txt -)" "warning: --git found no branch" "no branch is pointed out"

given=(--git --label commit=mine --label branch=own)
labelled "mine|own" "given labels win" "${on_main[@]}"

cd ..
given=(--label commit=a1)
shown='(SELECT run FROM benchlog_run WHERE run_id = benchlog_timeseries.run_id)'
github=(GITHUB_{SHA=a1,RUN_ID=81,RUN_ATTEMPT=2,JOB=bench})
labelled "" "outside CI there is no run label"
labelled "81-2-bench" "GitHub: the run is the job's attempt" "${github[@]}"
labelled "900" "GitLab: the run is the job" CI_COMMIT_SHA=a1 CI_{PIPELINE_ID=5,JOB_ID=900,JOB_GROUP_NAME=bench}
labelled "5-bench-0" "GitLab: shards share a run where retries can be told apart" \
	CI_COMMIT_SHA=a1 CI_{PIPELINE_ID=5,JOB_ID=900,JOB_GROUP_NAME=bench,JOB_RETRY_COUNT=0}
labelled "step-1" "Buildkite: the run is the step's attempt" BUILDKITE_{COMMIT=a1,JOB_ID=job,STEP_ID=step,RETRY_COUNT=1}
labelled "flow-bench" "CircleCI: the run is the workflow's job" CIRCLE_{SHA1=a1,BUILD_NUM=4,WORKFLOW_ID=flow,JOB=bench}
labelled "6-test-bench-1" "Azure: the run is the job's attempt" \
	BUILD_SOURCEVERSION=a1 BUILD_BUILDID=6 SYSTEM_{STAGENAME=test,PHASENAME=bench,JOBATTEMPT=1}
labelled "7-step-1" "Bitbucket: the run is the step's attempt" BITBUCKET_{COMMIT=a1,BUILD_NUMBER=7,STEP_UUID=step,STEP_RUN_NUMBER=1}
labelled "jenkins-shop-8" "Jenkins: the run is the build" GIT_COMMIT=a1 BUILD_TAG=jenkins-shop-8
given=(--label commit=other)
labelled "81-2-bench-other" "a job that measures another commit makes a run of that" "${github[@]}"
given=(--label commit=a1 --label run=mine)
labelled mine "a given run wins" "${github[@]}"
given=(--label commit=a1 --path-pattern '/(?<run>\d+)\.txt$')
labelled $tests_run "a path pattern's run wins" "${github[@]}"
mkdir run=folder
cd run=folder
given=(--label commit=a1)
labelled folder "a folder's run wins" "${github[@]}"
cd ..

mkdir history
for night in 1 2 3; do fresh_log >"history/bench_2026-01-0$night.txt"; done
env "${github[@]}" benchlog push -l suite=history history >/dev/null
is "$(sql "SELECT count(*), count(run) FROM benchlog_run WHERE suite = 'history'")" "3|0" \
	"a history that a job pushes does not become that job's run"
done_testing
