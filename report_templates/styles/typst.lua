-- Values as Typst code. Text only ever goes in as a string, so it cannot become markup.

local typst = {}

function typst.raw(code)
  return pandoc.RawBlock("typst", code)
end

function typst.string(text)
  return '"' .. text:gsub('[\\"]', "\\%0") .. '"'
end

return typst
