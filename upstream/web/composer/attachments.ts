import type { Attachment } from "../api/types";
import { addToDraft } from "../state/draft";

const MOST_MB = 20;
const BINARY_TYPES = /^(image\/(png|jpeg|gif|webp)|application\/pdf)$/;

function dataUrl(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

async function read(file: File): Promise<Attachment> {
  if (file.size > MOST_MB << 20) throw new Error(`${file.name} is larger than ${MOST_MB} MB.`);
  const mime = BINARY_TYPES.test(file.type) ? file.type : "text/plain";
  if (mime === "text/plain" && (await file.slice(0, 8000).text()).includes("\0"))
    throw new Error(`${file.name} is not text, a PDF, or a PNG, JPEG, GIF or WebP image.`);
  return { type: "file", mime, filename: file.name, url: await dataUrl(file.slice(0, file.size, mime)) };
}

export async function attach(files: Iterable<File>) {
  await Promise.all([...files].map(async (file) => addToDraft("", [await read(file)])));
}

export function chooseFiles() {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  return new Promise((resolve) => {
    input.onchange = () => resolve(attach(input.files ?? []));
    input.click();
  });
}
