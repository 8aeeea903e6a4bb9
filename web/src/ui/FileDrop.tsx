import { FileCheck, Upload } from "lucide-react";
import { useState } from "react";

import { useMessages } from "../i18n/preferences";
import classes from "./FileDrop.module.css";

interface FileDropProps {
  file: File | undefined;
  onFile: (file: File) => void;
  hint: string;
}

export function FileDrop({ file, onFile, hint }: FileDropProps) {
  const t = useMessages().common;
  const [isOver, setOver] = useState(false);
  const take = (files: FileList | null) => {
    if (files?.[0]) onFile(files[0]);
  };
  return (
    <label
      className={classes.drop}
      data-over={isOver || undefined}
      onDragOver={(event) => {
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setOver(false);
        take(event.dataTransfer.files);
      }}
    >
      <input
        type="file"
        onChange={(event) => {
          take(event.target.files);
          // Or choosing the same file again, once it is mended, would go unnoticed.
          event.target.value = "";
        }}
      />
      {file ? <FileCheck size={20} /> : <Upload size={20} />}
      <span>
        <b>{file ? file.name : t.dropFile}</b>
        {file ? t.dropAnother : hint}
      </span>
    </label>
  );
}
