import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  build: {
    outDir: "../build/console",
    emptyOutDir: true,
    // The server's content security policy allows no data: fonts.
    assetsInlineLimit: 0,
    // One script, so that a console left open through an upgrade never asks for a chunk that is gone.
    chunkSizeWarningLimit: 1200,
  },
  server: { proxy: { "/v1": process.env.CLEARDAY_URL ?? "http://127.0.0.1:8420" } },
});
