const RATE = 16_000;
const HEADER_BYTES = 44;

/** A recording as Whisper wants it: WAV, mono, 16 bits at 16 kHz; in base64. */
export async function toWav(recording: Blob): Promise<string> {
  const audio = await new OfflineAudioContext(1, 1, RATE).decodeAudioData(await recording.arrayBuffer());
  const samples = audio.getChannelData(0);
  const bytes = new Uint8Array(HEADER_BYTES + 2 * samples.length);
  const view = new DataView(bytes.buffer);
  bytes.set(new TextEncoder().encode("RIFF....WAVEfmt ....................data"));
  const words = { 4: bytes.length - 8, 16: 16, 24: RATE, 28: 2 * RATE, 40: 2 * samples.length };
  for (const [at, value] of Object.entries(words)) view.setUint32(Number(at), value, true);
  // Plain samples, one channel, two bytes a frame, 16 bits.
  for (const [at, value] of Object.entries({ 20: 1, 22: 1, 32: 2, 34: 16 })) view.setUint16(Number(at), value, true);
  for (let at = 0; at < samples.length; at++)
    view.setInt16(HEADER_BYTES + 2 * at, 0x7fff * Math.max(-1, Math.min(samples[at] ?? 0, 1)), true);
  const reader = new FileReader();
  await new Promise((done) => {
    reader.onloadend = done;
    reader.readAsDataURL(new Blob([bytes]));
  });
  return String(reader.result).replace(/^.*?,/, "");
}
