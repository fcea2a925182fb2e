// Highlights code off the page's thread. It answers each message, in order.
import { highlight } from "./highlight";

addEventListener("message", ({ data }: MessageEvent<{ text: string; language: string }>) => {
  let html: string | undefined;
  try {
    html = highlight(data.text, data.language);
  } finally {
    postMessage(html);
  }
});
