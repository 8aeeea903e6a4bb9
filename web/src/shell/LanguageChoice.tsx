import { SegmentedControl } from "@mantine/core";

import { useMessages, usePreferences } from "../i18n/preferences";

const languages = [
  { value: "en", label: "English" },
  { value: "zh-CN", label: "简体中文" },
];

export function LanguageChoice() {
  const { language, setLanguage } = usePreferences();
  const t = useMessages();
  return <SegmentedControl aria-label={t.shell.language} data={languages} value={language} onChange={setLanguage} />;
}
