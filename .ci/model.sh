# Installs llama.cpp and builds a tiny real model for it, once: both are kept outside the checkout.
# It needs micromamba, the project's .venv with its dev packages, and ../shared beside the checkout.

prepare_model() {
  local cache="${XDG_CACHE_HOME:-$HOME/.cache}/ideagene-ci" builder=../shared/tools/small_model.py
  mkdir -p "$cache"
  export TEST_LLAMA_SERVER="$cache/llama/bin/llama-server"
  TEST_MODEL_FILE="$cache/model-$(sha256sum <"$builder" | cut -c 1-12).gguf"
  export TEST_MODEL_FILE

  # The mark comes last, so that an interrupted install is done again.
  if [ ! -e "$cache/llama/complete" ]; then
    command -v micromamba >/dev/null || { echo "The real-model test needs micromamba on PATH." >&2; return 1; }
    rm -rf "$cache/llama"
    micromamba create --yes --quiet --prefix "$cache/llama" --channel conda-forge 'llama.cpp=*=cpu*'
    touch "$cache/llama/complete"
  fi
  if [ ! -e "$TEST_MODEL_FILE" ]; then
    .venv/bin/python "$builder" "$TEST_MODEL_FILE.part"
    mv "$TEST_MODEL_FILE.part" "$TEST_MODEL_FILE"
  fi
}
