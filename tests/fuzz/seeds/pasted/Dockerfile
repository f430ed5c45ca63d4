ARG TAG=3.11
FROM golang AS build
FROM --platform=linux/arm64 python:${TAG}-slim
ENV A="b c" PATH=/v/bin:$PATH
WORKDIR /app
COPY requirements.txt *.py ./
COPY <<EOF /etc/x
a
EOF
RUN apt-get update && apt-get install -y \
    jq && pip install -r requirements.txt 'six>=1' ; conda install -c bioconda x=1 && make
USER 1000
CMD ["python", "a.py"]
