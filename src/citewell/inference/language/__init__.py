"""Language models behind one small interface. Importing this loads no provider's library."""

from citewell.inference.language.interface import (
    Delta,
    LanguageModel,
    Message,
    Prompt,
    PromptTooLongError,
    Reply,
    Tool,
    ToolCall,
    UnusableReplyError,
)
from citewell.inference.language.sizing import chat_tokens, estimate_tokens, room

__all__ = [
    "Delta",
    "LanguageModel",
    "Message",
    "Prompt",
    "PromptTooLongError",
    "Reply",
    "Tool",
    "ToolCall",
    "UnusableReplyError",
    "chat_tokens",
    "estimate_tokens",
    "room",
]
