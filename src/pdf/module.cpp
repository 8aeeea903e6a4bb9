#include <cairo-pdf.h>
#include <fontconfig/fontconfig.h>
#include <pango/pangocairo.h>
#include <pango/pangofc-fontmap.h>

#include <exception>
#include <memory>

#include "core/error.h"
#include "pdf/pdf.h"

namespace clearday::pdf {
namespace {

// Only the fonts that were installed with Clearday, so that a page looks the same on any host.
constexpr const char* font_settings = "<fontconfig><dir>" CLEARDAY_FONT_FOLDER "</dir><cachedir>" CLEARDAY_FONT_FOLDER
                                      "/../var/cache/clearday-fonts</cachedir>"
                                      "<cachedir prefix='xdg'>clearday/fonts</cachedir></fontconfig>";
constexpr const char* families = "Noto Sans, Noto Sans Arabic, Noto Sans CJK SC";

PangoLayout* make_layout() {
  FcConfig* config = FcConfigCreate();
  FcConfigParseAndLoadFromMemory(config, reinterpret_cast<const FcChar8*>(font_settings), FcFalse);
  FcConfigSetCurrent(config);
  const FcFontSet* found = FcConfigGetFonts(config, FcSetSystem);
  if (found == nullptr || found->nfont == 0)
    throw Error(Code::storage, "the fonts are missing from {}; install Clearday again", CLEARDAY_FONT_FOLDER);
  PangoFontMap* fonts = pango_cairo_font_map_new_for_font_type(CAIRO_FONT_TYPE_FT);
  pango_fc_font_map_set_config(reinterpret_cast<PangoFcFontMap*>(fonts), config);

  PangoContext* context = pango_font_map_create_context(fonts);
  const std::unique_ptr<cairo_font_options_t, decltype(&cairo_font_options_destroy)> options(
      cairo_font_options_create(), cairo_font_options_destroy);
  cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_hint_metrics(options.get(), CAIRO_HINT_METRICS_OFF);
  pango_cairo_context_set_font_options(context, options.get());
  pango_context_set_round_glyph_positions(context, FALSE);
  pango_context_set_language(context, pango_language_from_string("en"));

  PangoLayout* layout = pango_layout_new(context);
  pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_single_paragraph_mode(layout, TRUE);
  PangoAttrList* attributes = pango_attr_list_new();
  // Digits of one width keep columns straight, and a hyphen would change an id.
  pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum, -liga"));
  pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
  pango_layout_set_attributes(layout, attributes);
  return layout;
}

PangoLayout* laid_out(const Text& text) {
  static PangoLayout* const layout = make_layout();
  const std::unique_ptr<PangoFontDescription, decltype(&pango_font_description_free)> font(pango_font_description_new(),
                                                                                           pango_font_description_free);
  pango_font_description_set_family_static(font.get(), families);
  pango_font_description_set_absolute_size(font.get(), text.style.size * PANGO_SCALE);
  pango_font_description_set_weight(font.get(), text.style.bold ? PANGO_WEIGHT_SEMIBOLD : PANGO_WEIGHT_NORMAL);
  pango_layout_set_font_description(layout, font.get());
  pango_layout_set_width(layout, text.align == Align::left ? text.width * PANGO_SCALE : -1);
  std::string one_line = text.text;
  std::ranges::replace_if(one_line, [](char c) { return static_cast<std::uint8_t>(c) < ' '; }, ' ');
  pango_layout_set_text(layout, one_line.data(), static_cast<int>(one_line.size()));
  return layout;
}

int count_lines(const Text& text) { return pango_layout_get_line_count(laid_out(text)); }

void use_colour(cairo_t* pen, Colour colour) {
  cairo_set_source_rgb(pen, (colour >> 16) / 255.0, ((colour >> 8) & 0xff) / 255.0, (colour & 0xff) / 255.0);
}

void draw(cairo_t* pen, const Text& text) {
  PangoLayout* layout = laid_out(text);
  use_colour(pen, text.style.colour);
  for (int number = 0; number < pango_layout_get_line_count(layout); ++number) {
    PangoLayoutLine* line = pango_layout_get_line_readonly(layout, number);
    cairo_save(pen);
    cairo_translate(pen, text.x, text.baseline + (number * text.line_height()));
    if (text.align == Align::right) {
      PangoRectangle extent{};
      pango_layout_line_get_extents(line, nullptr, &extent);
      const double width = pango_units_to_double(extent.width);
      cairo_translate(pen, std::max(0.0, text.width - width), 0);
      if (width > text.width) cairo_scale(pen, text.width / width, 1);
    }
    cairo_move_to(pen, 0, 0);
    pango_cairo_show_layout_line(pen, line);
    cairo_restore(pen);
  }
}

void write(std::span<const Page> pages, const std::string& title, Instant created, const Sink& sink) {
  std::string bytes;
  const auto append = [](void* out, const unsigned char* data, unsigned size) {
    static_cast<std::string*>(out)->append(reinterpret_cast<const char*>(data), size);
    return CAIRO_STATUS_SUCCESS;
  };
  const std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)> surface(
      cairo_pdf_surface_create_for_stream(append, &bytes, page_width, page_height), cairo_surface_destroy);
  cairo_pdf_surface_set_metadata(surface.get(), CAIRO_PDF_METADATA_TITLE, title.c_str());
  cairo_pdf_surface_set_metadata(surface.get(), CAIRO_PDF_METADATA_CREATE_DATE,
                                 (to_string(created).substr(0, 19) + 'Z').c_str());
  const std::unique_ptr<cairo_t, decltype(&cairo_destroy)> pen(cairo_create(surface.get()), cairo_destroy);
  for (const Page& page : pages) {
    for (const Box& box : page.boxes) {
      use_colour(pen.get(), box.colour);
      cairo_rectangle(pen.get(), box.x, box.y, box.width, box.height == 0 ? 0.5 : box.height);
      cairo_fill(pen.get());
    }
    for (const Text& text : page.texts) draw(pen.get(), text);
    cairo_show_page(pen.get());
  }
  const cairo_status_t drawn = cairo_status(pen.get());
  cairo_surface_finish(surface.get());
  for (const cairo_status_t status : {drawn, cairo_surface_status(surface.get())}) {
    if (status != CAIRO_STATUS_SUCCESS)
      throw Error(Code::storage, "cannot make the PDF: {}", cairo_status_to_string(status));
  }
  sink(bytes);
}

}  // namespace
}  // namespace clearday::pdf

extern "C" const void* clearday_pdf_module() {
  static const clearday::pdf::Module module{clearday::pdf::count_lines, clearday::pdf::write};
  return &module;
}
