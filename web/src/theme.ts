import { createTheme, type CSSVariablesResolver } from "@mantine/core";

const small = { defaultProps: { size: "xs" } };
const chinese = '"PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC"';

export const theme = createTheme({
  fontFamily: `"Inter Variable", ${chinese}, sans-serif`,
  fontFamilyMonospace: `ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", ${chinese}, monospace`,
  fontSizes: { xs: "0.8125rem", sm: "0.8125rem", md: "0.875rem", lg: "1rem", xl: "1.25rem" },
  primaryColor: "brand",
  colors: {
    // prettier-ignore
    brand: ["#eef4fc", "#dbe8f8", "#b5cff0", "#8bb3e6", "#5f94d9", "#3d7ac8", "#1f5fb0", "#1a5198", "#16437e", "#123564"],
  },
  black: "#1b2430",
  defaultRadius: "sm",
  respectReducedMotion: true,
  cursorType: "pointer",
  components: {
    Button: small,
    Checkbox: small,
    DateInput: { defaultProps: { size: "xs", valueFormat: "YYYY-MM-DD" } },
    MonthPickerInput: { defaultProps: { size: "xs", valueFormat: "YYYY-MM" } },
    SegmentedControl: { ...small, styles: { label: { paddingInline: 10, fontWeight: 500 } } },
    InputWrapper: { styles: { label: { marginBottom: 3, fontWeight: 500 } } },
    Select: { defaultProps: { size: "xs", checkIconPosition: "right" } },
    Autocomplete: small,
    Textarea: small,
    TextInput: small,
  },
});

/** Mantine's own greys are too pale for small text. */
export const themeVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: { "--mantine-color-dimmed": "var(--muted)", "--mantine-color-placeholder": "#727c8a" },
  dark: {},
});
