"""The daily cycle: one LangGraph graph, which is the only runner."""
