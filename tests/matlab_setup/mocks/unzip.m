function unzip(file, folder)
setenv('ZIP', file);
setenv('FOLDER', folder);
assert(system('unzip -q "$ZIP" -d "$FOLDER"'), 0);
end
