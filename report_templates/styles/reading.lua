-- Reads Markdown in a dialect that cannot reach a file, the environment or a format's own markup.

local reading = {}

local SAFE = "markdown-raw_html-raw_tex-raw_attribute-native_divs-native_spans-latex_macros"
  .. "-markdown_in_html_blocks-yaml_metadata_block-pandoc_title_block-fancy_lists-example_lists"
  .. "-link_attributes-header_attributes-inline_code_attributes-fenced_code_attributes"
  .. "-table_attributes-bracketed_spans-auto_identifiers"

function reading.contents(name)
  local file = assert(io.open(name, "rb"))
  local contents = file:read("a")
  file:close()
  return contents
end

-- The run stops with these lines, whatever Quarto makes of the document.
function reading.refuse(problem)
  local file = assert(io.open("problems.txt", "a"))
  file:write((problem:gsub("%s+", " ")), "\n")
  file:close()
end

local function read(name, text, extensions)
  return pandoc.read(text, SAFE .. extensions).blocks:walk({
    Image = function(image)
      reading.refuse(name .. " has an image, and text cannot read files. Add it to the Word file.")
      return image.caption
    end,
    Link = function(link)
      if not (link.target:match("^https?://") or link.target:match("^mailto:")) then
        return link.content
      end
    end,
    Div = function(div) return pandoc.Div(div.content, { div.identifier, div.classes }) end,
  })
end

function reading.body()
  return read("A template", reading.contents("body.md"), "-smart")
end

-- An author's section, with its headings below the one that it stands under.
function reading.section(name, text, level)
  local blocks = read(name .. ".md", text, "-fenced_divs")
  local first = blocks[1]
  local function bare(words) return (words:lower():gsub("%A", "")) end
  if first and first.t == "Header" and bare(pandoc.utils.stringify(first)) == bare(name) then
    blocks:remove(1)
  end
  local top = 6
  blocks:walk({ Header = function(header) top = math.min(top, header.level) end })
  return blocks:walk({
    Header = function(header)
      header.level = math.min(header.level - top + level + 1, 6)
      return header
    end,
  })
end

return reading
