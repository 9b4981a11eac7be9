function inside = lies_in(places, folder)
% inside = lies_in(places, folder)  Which of the places are the folder, or are within it.

start = fullfile(folder, filesep());
inside = cellfun(@(place) strncmp([place, filesep()], start, numel(start)), cellstr(places));
end
