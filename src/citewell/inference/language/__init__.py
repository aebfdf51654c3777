"""Language models behind one small interface. Importing this loads no provider's library."""

from citewell.inference.language.endpoints import full_name, suggest_model_flag
from citewell.inference.language.interface import (
    Delta,
    LanguageModel,
    Message,
    NoToolsError,
    Prompt,
    PromptTooLongError,
    Reply,
    Tool,
    ToolCall,
    UnusableReplyError,
)
from citewell.inference.language.metering import Metered
from citewell.inference.language.opening import open_model
from citewell.inference.language.sizing import chat_tokens, estimate_tokens, room

__all__ = [
    "Delta",
    "LanguageModel",
    "Message",
    "Metered",
    "NoToolsError",
    "Prompt",
    "PromptTooLongError",
    "Reply",
    "Tool",
    "ToolCall",
    "UnusableReplyError",
    "chat_tokens",
    "estimate_tokens",
    "full_name",
    "open_model",
    "room",
    "suggest_model_flag",
]
