function inside = belongs_to(places, environments)
% inside = belongs_to(places, environments)  Which of the places lie in one of those environments.
%
% Each is known by its random name, since the host may resolve links in the rest of a path.

places = cellstr(places);
inside = false(size(places));
for k = 1:numel(environments)
    [~, name] = fileparts(environments{k});
    inside = inside | ~cellfun('isempty', strfind(places, [filesep(), name, filesep()]));
end
end
