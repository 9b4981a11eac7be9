function make_folder(folder)
% make_folder(folder)  Make it and its parents, or say what to do.

[made, reason] = mkdir(folder);
if ~made
    give_up('Could not make %s: %s\nMake that place writable, or give slep_setup another Folder.', ...
        folder, reason);
end
end
