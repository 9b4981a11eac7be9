function options = weboptions(varargin)
options = struct(varargin{:});
end
