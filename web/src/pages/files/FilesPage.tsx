import { useState } from "react";

import { useMessages } from "../../i18n/preferences";
import { useUser } from "../../session/user";
import { FileDrop } from "../../ui/FileDrop";
import { ListWithPanel, Page } from "../../ui/layout";
import { NewFilePanel } from "./NewFilePanel";
import { FileLists } from "./FileLists";

export function FilesPage() {
  const t = useMessages();
  const user = useUser();
  // The serial tells one drop from the next, as a mended file has the same name.
  const [dropped, setDropped] = useState<{ file: File; serial: number }>();
  return (
    <Page fills title={t.sections.files}>
      {user.may("operator") && (
        <FileDrop
          file={dropped?.file}
          onFile={(file) => setDropped({ file, serial: Date.now() })}
          hint={t.files.dropHint}
        />
      )}
      <ListWithPanel
        panel={dropped && <NewFilePanel key={dropped.serial} {...dropped} onClose={() => setDropped(undefined)} />}
      >
        <FileLists isNarrow={dropped !== undefined} />
      </ListWithPanel>
    </Page>
  );
}
