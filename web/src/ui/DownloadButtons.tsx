import { Button } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";

import { answer, type Reply } from "../api/client";
import { useProblemText } from "./ProblemNotice";

const keepBlobMs = 60_000;

/** A plain link cannot carry the token, so the file is fetched and then handed to the browser. */
function save(blob: Blob, filename: string) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: filename });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), keepBlobMs);
}

const labels = { csv: "CSV", xlsx: "Excel", pdf: "PDF" };

interface DownloadProps<Format> {
  /** The file's, with no ending. */
  name: string;
  formats: readonly Format[];
  request: (format: Format) => Promise<Reply<Blob>>;
}

export function DownloadButtons<Format extends keyof typeof labels>({ name, formats, request }: DownloadProps<Format>) {
  const textOf = useProblemText();
  const download = useMutation({
    mutationFn: async (format: Format) => save(await answer(request(format)), `${name}.${format}`),
    onError: (error) => {
      const { title, detail } = textOf(error);
      notifications.show({ title, message: detail, color: "red", withBorder: true, autoClose: false });
    },
  });
  return (
    <Button.Group>
      {formats.map((format) => (
        <Button
          key={format}
          variant="default"
          leftSection={<Download size={14} />}
          loading={download.isPending && download.variables === format}
          onClick={() => download.mutate(format)}
        >
          {labels[format]}
        </Button>
      ))}
    </Button.Group>
  );
}
