{{.Name}}:
  # Holds a merge request until leadline has passed it. `leadline setup gitlab` wrote this job.
  # The last stage joins the pipelines that other jobs make, and makes none of its own.
  stage: .post
  image:
    name: curlimages/curl:8.16.0
    entrypoint: [""]
  inherit:
    default: [tags]
  variables:
    GIT_STRATEGY: none
  dependencies: []
  allow_failure: false
  interruptible: true
  timeout: 15 minutes
  rules:
    - if: $CI_MERGE_REQUEST_IID
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: never
    # A pipeline that ends before its merge request is opened must not be green. leadline starts the job then.
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
      when: manual
      allow_failure: false
  script:
    - |
      verdicts='{{.Address}}'
      commit=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}
      if [ "${CI_MERGE_REQUEST_EVENT_TYPE:-}" = merge_train ]; then commit=$CI_COMMIT_SHA; fi
      address="$verdicts$commit?pipeline=$CI_PIPELINE_ID"
      deadline=$(($(date +%s) + 600))
      echo "Waiting for leadline's verdict on $commit."
      while :; do
        verdict=$(curl --silent --show-error --fail --globoff --max-time 20 "$address") || verdict=
        if [ "$verdict" = success ] || [ "$verdict" = failure ] || [ "$(date +%s)" -ge "$deadline" ]; then break; fi
        sleep 5
      done
      case $verdict in
        success) echo "leadline passed this commit." ;;
        failure) echo "leadline did not pass this commit. Its comments on the merge request say why, and what to do." ;;
        pending) echo "No pass yet. Open a merge request, read leadline's summary, or comment '/leadline review'." ;;
        *) echo "No verdict came from $address. Tell whoever runs leadline, then retry this job." ;;
      esac
      [ "$verdict" = success ] || exit 1
