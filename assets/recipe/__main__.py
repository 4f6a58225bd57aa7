# Worker processes cannot import a package's __main__, so the work lives in a module of its own.
from digitree.assets.recipe.rebuild import main

if __name__ == "__main__":
    main()
